"""The GPU check kit: a folder that checks and times our CUDA builds beside TVM's on a real GPU."""
