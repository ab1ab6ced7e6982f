"""Sentence embeddings of posts: the model files, the encoder and the stored vectors."""
