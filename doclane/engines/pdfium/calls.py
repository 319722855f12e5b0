"""The unchecked functions of PDFium that several modules call."""

import ctypes

from doclane.engines.pdfium.native import unchecked

bounds = unchecked("FPDFPageObj_GetBounds")
fill_color = unchecked("FPDFPageObj_GetFillColor")
segment_count = unchecked("FPDFPath_CountSegments")
clip_paths = unchecked("FPDFClipPath_CountPaths")
clip_segment = unchecked("FPDFClipPath_GetPathSegment", ctypes.c_ssize_t)
mark_count = unchecked("FPDFPageObj_CountMarks")
mark = unchecked("FPDFPageObj_GetMark", ctypes.c_ssize_t)
mark_value_type = unchecked("FPDFPageObjMark_GetParamValueType")
mark_name = unchecked("FPDFPageObjMark_GetName")
font = unchecked("FPDFTextObj_GetFont", ctypes.c_ssize_t)
character_origin = unchecked("FPDFText_GetCharOrigin")
