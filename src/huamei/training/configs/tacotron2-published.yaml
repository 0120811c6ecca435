# Tacotron 2 with the sizes of Shen et al. (2018), for a GPU.
acoustic:
  family: tacotron2
  encoder: {phone: 432, tone: 64, boundary: 16, width: 512, depth: 3, lstm: 256, dropout: 0.5}
  decoder: {prenet: [256, 256], query: 1024, attention: 128, width: 1024, depth: 1, dropout: 0.1}
  location: {filters: 32, kernel: 21}
  temperature: 0.8
  postnet: {width: 512, depth: 5, dropout: 0.5}
  pitch_head: {width: 128, hidden: 160, depth: 4, kernel: 17}
  reduction: [[0, 4], [0.1, 2], [0.4, 1]] # share of the budget, frames a step
  largest_reduction: 4
  guide: diagonal
  guide_weight: 1
budget: {steps: 150000}
batch_frames: 32000
warm_up: 2000
acoustic_optimiser: {rate: 0.001, betas: [0.9, 0.999], weight_decay: 0.01}
validations: 100
checkpoint_seconds: 600
