"""The stock pipeline over a CSV file, one JSON answer a line."""

import json
import sys

import pandas

from benchmarks.peers.pipeline import Pipeline

pipeline = Pipeline()
for rows in pandas.read_csv(sys.argv[1], chunksize=128):
    for name, codes in zip(rows["id"], pipeline.predict(list(rows["text"])), strict=True):
        print(json.dumps({"id": name, "codes": codes}))
