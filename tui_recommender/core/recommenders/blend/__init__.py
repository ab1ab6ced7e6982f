"""The default recommender: a weighted sum of signals, with weights learned on a split of the training data.

`model.BlendModel.compute_blend_scores` computes the blend score, `signals.SIGNALS` lists the signals, and
`algorithm.Blend` fits both the signals and the weights.
"""
