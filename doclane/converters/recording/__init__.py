"""Audio and video, as transcripts."""
