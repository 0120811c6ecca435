# The second stage: critics of the mel and of the sound undo the smoothing that L1 losses cause.
acoustic: {family: convolutional, critic: {}}
vocoder: {family: source-filter, critic: {}}
budget: {minutes: 60}
batch_frames: 1900
crops: 8
warm_up: 40
adaptation_rate: 0.45
rehearsal: 0
predicted_mels: 0.7
validations: 4
corpus_weights:
  zh-synthetic: 1.4
  en-synthetic: 1.6
  zh-teacher: 2.2
  en-teacher: 1.5
  yue-hambaanglaang: 1.5
  yue-common-voice: 1.0
  zh-common-voice: 0.5
  zh-common-voice-solo: 0.4
  zh-aishell3: 0.4
  en-ljspeech: 0.6
