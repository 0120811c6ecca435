# The second stage: critics of the mel and of the sound undo the smoothing that L1 losses cause.
acoustic: {family: convolutional, critic: {}}
vocoder: {family: source-filter, critic: {}}
budget: {steps: 9000}
acoustic_optimiser: {muon: true, rate: 0.0025}
vocoder_optimiser: {muon: true, rate: 0.0015}
batch_frames: 1900
crops: 8
warm_up: 40
adaptation_rate: 0.35
rehearsal: 0
predicted_mels: 0.7
joint: 0.04
validations: 4
balance: 1 # so the weights are shares of the clips
corpus_weights:
  zh-teacher: 24
  en-teacher: 20
  zh-synthetic: 9
  en-synthetic: 12
  zh-common-voice: 18
  yue-hambaanglaang: 13
  zh-aishell3: 1
  yue-common-voice: 2
  en-ljspeech: 1
