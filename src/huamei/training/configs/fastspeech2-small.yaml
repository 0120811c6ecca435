# FastSpeech 2 for a CPU. Its sizes are the defaults in models/fastspeech2.py.
# With `pitch: null` and `energy: null` under `acoustic`, it is FastSpeech.
acoustic:
  family: fastspeech2
budget: {minutes: 30}
acoustic_optimiser: {rate: 0.002}
