import gpk

print("in Python", gpk.load("user/scale.gpk", include=["user/parts"]).up([3]).tolist())
