"""The parsed form of a software string, which the checks and the network both read.

`parser.parse_message` splits a segment into branches, pairs each target branch with its source
branch, and finds the placeholders and markup in both.
"""
