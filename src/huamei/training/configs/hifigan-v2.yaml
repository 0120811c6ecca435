# HiFi-GAN V2: V1 at a quarter of the width. It needs a GPU.
vocoder:
  family: hifigan
  width: 128
budget: {steps: 2500000}
crops: 16
batch_frames: 8000
checkpoint_seconds: 600
vocoder_optimiser: {rate: 2.0e-4, betas: [0.8, 0.99], weight_decay: 0.01, clip: 1000}
critic_optimiser: {rate: 2.0e-4, betas: [0.8, 0.99], weight_decay: 0.01, clip: 1000}
