"""Sound as NumPy arrays: files, codecs, spectra and the watermark."""
