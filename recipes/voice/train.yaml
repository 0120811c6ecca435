# The first stage. The synthetic corpora hold the timbres that ship; people teach the tones.
budget: {steps: 6000}
acoustic_optimiser: {muon: true, rate: 0.0025}
vocoder_optimiser: {muon: true, rate: 0.0015}
batch_frames: 2400
crops: 10
warm_up: 100
predicted_mels: 0.6
validations: 6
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
