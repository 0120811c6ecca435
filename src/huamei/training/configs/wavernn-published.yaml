# The published 896 units, making four subbands a step; `bands: 1` makes one sample. It needs a GPU.
vocoder:
  family: wavernn
  width: 896
  hidden: 448
  conditioning: 128
  crop: 12
budget: {steps: 500000}
crops: 48
batch_frames: 16000
checkpoint_seconds: 600
vocoder_optimiser: {rate: 2.0e-4, betas: [0.9, 0.999], weight_decay: 0.01}
