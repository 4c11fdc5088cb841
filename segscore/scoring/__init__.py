"""In-process scoring. `scorer` loads a model, and `pipeline` runs the stages in this order:

loading         Find a model's directory, read its manifest and build its bundle.
preprocessing   Validate a segment, and normalize its tags and mnemonics.
tokenization    Split both sides into subword tokens, and long segments into windows.
inference       Batch the windows and run the network.
postprocessing  Turn the predictions and the checks' findings into scores, highlights and effort.
caching         Keep results between runs, so that only changed segments pass through the above.
"""
