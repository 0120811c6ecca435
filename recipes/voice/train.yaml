# The first stage, without critics. The teacher holds the timbres that ship; people teach the tones.
acoustic:
  family: convolutional
  encoder: {width: 192, hidden: 384, depth: 4, kernel: 5, dropout: 0.15}
  duration: {width: 128, hidden: 128, depth: 2, kernel: 5, dropout: 0.2}
  melody: {width: 128, hidden: 160, depth: 4, kernel: 17, dropout: 0.1}
vocoder: {family: source-filter, crop: 64}
budget: {steps: 15000}
batch_frames: 20000
crops: 40
warm_up: 300
acoustic_optimiser: {rate: 0.002}
vocoder_optimiser: {rate: 0.0015, betas: [0.9, 0.98]}
predicted_mels: 0.4
validations: 6
checkpoint_seconds: 120
balance: 1 # so the weights are shares of the clips
corpus_weights:
  zh-teacher: 28
  en-teacher: 24
  zh-common-voice: 27
  yue-hambaanglaang: 13
  zh-aishell3: 3
  yue-common-voice: 3
  en-ljspeech: 2
