# FastSpeech 2 with the sizes of Ren et al. (2021), for a GPU.
acoustic:
  family: fastspeech2
  encoder: {width: 256, heads: 2, hidden: 1024, kernel: 9, depth: 4, dropout: 0.1}
  decoder: {width: 256, heads: 2, hidden: 1024, kernel: 9, depth: 4, dropout: 0.1}
  duration: {width: 256, hidden: 256, depth: 2, kernel: 3, dropout: 0.5}
  pitch: {width: 256, hidden: 256, depth: 4, kernel: 17, dropout: 0.1}
  energy: {width: 256, hidden: 256, depth: 2, kernel: 9, dropout: 0.1}
budget: {steps: 160000}
batch_frames: 24000
warm_up: 4000
acoustic_optimiser: {rate: 0.001, weight_decay: 0.01}
validations: 100
checkpoint_seconds: 600
