# The bundled voice's two networks. Keys left out take the defaults in training/config.py.
acoustic:
  family: convolutional
vocoder:
  family: source-filter
small_corpus:
  freeze: [tokens, encoder]
