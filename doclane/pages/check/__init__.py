"""Each page compares what was read with what will be written.

The check knows nothing of how the blocks were made. It sees the printed lines, the rules and the
finished blocks, so it also finds the faults of code that is not written yet.
"""
