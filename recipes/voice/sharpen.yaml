# The second stage: critics of the mel and of the sound undo the smoothing that L1 losses cause.
acoustic:
  family: convolutional
  critic: {width: 128}
vocoder:
  family: source-filter
  crop: 56
  critic: {ffts: [256, 512, 1024, 2048], width: 48, period_width: 256, weight: 1, feature_weight: 2}
budget: {steps: 25000}
batch_frames: 14000
crops: 28
warm_up: 300
adaptation_rate: 0.45
critic_optimiser: {rate: 0.0005}
rehearsal: 0
predicted_mels: 0.7
joint: 0.04
validations: 8
checkpoint_seconds: 120
balance: 1
corpus_weights:
  zh-teacher: 35
  en-teacher: 30
  zh-common-voice: 18
  yue-hambaanglaang: 11
  zh-aishell3: 2
  yue-common-voice: 2
  en-ljspeech: 2
