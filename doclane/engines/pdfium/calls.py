"""The unchecked functions of PDFium that several modules call."""

import ctypes

from doclane.engines.pdfium.native import unchecked

page_count = unchecked("FPDFPage_CountObjects")
page_object = unchecked("FPDFPage_GetObject", ctypes.c_ssize_t)
form_count = unchecked("FPDFFormObj_CountObjects")
form_object = unchecked("FPDFFormObj_GetObject", ctypes.c_ssize_t)
object_type = unchecked("FPDFPageObj_GetType")
bounds = unchecked("FPDFPageObj_GetBounds")
matrix = unchecked("FPDFPageObj_GetMatrix")
fill_color = unchecked("FPDFPageObj_GetFillColor")
draw_mode = unchecked("FPDFPath_GetDrawMode")
segment_count = unchecked("FPDFPath_CountSegments")
segment_point = unchecked("FPDFPathSegment_GetPoint")
clip = unchecked("FPDFPageObj_GetClipPath", ctypes.c_ssize_t)
clip_paths = unchecked("FPDFClipPath_CountPaths")
clip_segment_count = unchecked("FPDFClipPath_CountPathSegments")
clip_segment = unchecked("FPDFClipPath_GetPathSegment", ctypes.c_ssize_t)
mark_count = unchecked("FPDFPageObj_CountMarks")
mark = unchecked("FPDFPageObj_GetMark", ctypes.c_ssize_t)
mark_value_type = unchecked("FPDFPageObjMark_GetParamValueType")
mark_name = unchecked("FPDFPageObjMark_GetName")
font = unchecked("FPDFTextObj_GetFont", ctypes.c_ssize_t)
character_origin = unchecked("FPDFText_GetCharOrigin")
