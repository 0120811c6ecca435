# The bundled voice. The synthetic corpora hold the timbres that ship; people teach the tones.
budget: {minutes: 120}
batch_frames: 2400
crops: 10
warm_up: 100
adaptation_rate: 0.8
rehearsal: 0
predicted_mels: 0.6
validations: 6
corpus_weights:
  zh-synthetic: 1.4
  en-synthetic: 1.5
  zh-teacher: 2.5
  en-teacher: 2.5
  yue-hambaanglaang: 1.5
  yue-common-voice: 1.2
  zh-common-voice: 0.7
  zh-common-voice-solo: 0.7
  zh-aishell3: 0.6
  en-ljspeech: 0.8
