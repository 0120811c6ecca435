# Tacotron with the sizes of Wang et al. (2017), for a GPU.
acoustic:
  family: tacotron
  embedding: 256
  dropout: 0.5
  encoder: {bank: 16, filters: 128, projection: 128, width: 128, highways: 4, gru: 128}
  decoder: {prenet: [256, 128], query: 256, attention: 256, width: 256, depth: 2}
  postnet: {bank: 8, filters: 128, projection: 256, width: 128, highways: 4, gru: 128}
  pitch_head: {width: 128, hidden: 160, depth: 4, kernel: 17}
  reduction: [[0, 5], [0.1, 3], [0.3, 2]] # share of the budget, frames a step
  largest_reduction: 5
  guide: diagonal
  guide_weight: 1
budget: {steps: 200000}
batch_frames: 16000
warm_up: 2000
acoustic_optimiser: {rate: 0.001, weight_decay: 0}
validations: 100
checkpoint_seconds: 600
