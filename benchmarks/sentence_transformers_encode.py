"""The peer's side of `embedding`: embed the lists of texts that arrive as lines of JSON on standard input.

It runs under the interpreter of a separate environment, and imports nothing from the project. Each reply is a line of
JSON with the vectors and the times.
"""

import json
import sys
import time

import torch
from sentence_transformers import SentenceTransformer


def main() -> None:
    torch.set_num_threads(int(sys.argv[1]))
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    for line in sys.stdin:
        texts = json.loads(line)
        start, cpu_start = time.perf_counter(), time.process_time()
        vectors = model.encode(texts, normalize_embeddings=True)
        times = [time.perf_counter() - start, time.process_time() - cpu_start]
        print(json.dumps({"times": times, "vectors": vectors.tolist()}), flush=True)


if __name__ == "__main__":
    main()
