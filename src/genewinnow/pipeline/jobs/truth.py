from genewinnow.simulate.compare import compare_with_truth

__all__ = ["compare_with_truth"]
