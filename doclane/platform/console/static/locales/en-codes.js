// A title and a line of advice for each code, in English.

export const errors = {
  invalid_task: [
    "The task was refused",
    "Correct the option that the detail names, and start again.",
  ],
  source_not_found: ["The file is not in the store", "Check its key, or upload it again."],
  unsupported_format: [
    "This format is not supported",
    "Save the file as a PDF or an Office file, or choose another operation.",
  ],
  empty_file: ["The file is empty", "Save or download it again."],
  corrupt_file: [
    "The file is damaged",
    "Get it again, or open it in its own program and save it anew.",
  ],
  password_required: ["The file needs its password", "Give the password that opens it."],
  too_large: ["The file is over the size limit", "Split it into smaller files."],
  timeout: ["The job ran out of time", "Read fewer pages at once, or raise DOCLANE_JOB_SECONDS."],
  out_of_memory: [
    "The job ran out of memory",
    "Read fewer pages at once, or raise DOCLANE_JOB_MEMORY_MB.",
  ],
  engine_unavailable: [
    "An engine is not available",
    "Run doclane doctor to see which model or program is missing, then retry.",
  ],
  source_changed: [
    "The file has changed since the job was accepted",
    "Start a new job on the file as it is now.",
  ],
  hash_mismatch: [
    "The upload does not match the file",
    "Let the file finish saving, and choose it again.",
  ],
  unauthorized: ["The key was not accepted", "Ask whoever runs this service for a current key."],
  forbidden: [
    "This is not allowed",
    "Use a file of your own part of the store, and an address that the service allows.",
  ],
  not_found: ["Not found", "It was deleted or has expired. Start the job again if you need it."],
  conflict: [
    "This cannot be done now",
    "A job has moved on, or still needs the file. Look at the list of jobs, and try again.",
  ],
  overloaded: ["The service is busy", "Wait for some jobs to end, and try again."],
  store_unavailable: [
    "The store is not available",
    "Try again in a moment. If it lasts, check the store's server.",
  ],
  service_unavailable: [
    "The service is not available",
    "It may be restarting. Try again in a moment.",
  ],
  invalid_settings: [
    "A setting of the service is wrong",
    "Run doclane doctor where the service runs, and correct the setting.",
  ],
  worker_lost: ["The worker was lost", "Check that its machine has enough memory, then retry."],
  internal_error: [
    "The service failed",
    "Retry. If it fails again, report it with the service's log.",
  ],
};

// Those that arise in the browser.
export const ownErrors = {
  unreachable: [
    "The service cannot be reached",
    "Check your connection, and that the service is running.",
  ],
  unreadable: [
    "The file could not be read",
    "It may be a folder, or have changed. Choose the files again.",
  ],
  uploading: [
    "The new file was not taken",
    "Wait for this upload or pause it, then drop the file again.",
  ],
  download_cut: [
    "The download broke off",
    "Try again. If it breaks off again, a file has left the store: run the job again.",
  ],
};

export const warnings = {
  cell_cut: [
    "A cell was cut short",
    "Excel holds 32,767 characters in a cell. Take the whole text from a conversion.",
  ],
  conflicting_values: [
    "The document gives several values",
    "Compare the quotes, and choose the right one.",
  ],
  control_points_disagree: [
    "The control points disagree",
    "Check them for a slip, or for swapped x and y.",
  ],
  control_points_ignored: ["The control points were not used", "They are only for picture files."],
  cyclic_block: [
    "A block contains itself",
    "Part of it is left out. Repair the drawing in its CAD program.",
  ],
  damaged_file: [
    "The file is damaged or cut short",
    "Content may be missing. Get a whole copy, and run it again.",
  ],
  damaged_page: ["A page is damaged", "Its content is missing. Get another copy of the file."],
  derived_value: ["A value is not spelled out in its quote", "Check it against the quote."],
  dimension_measured: [
    "A dimension was measured",
    "It was saved without its text. Check it in the drawing.",
  ],
  doubtful_layout: [
    "The layout is in doubt",
    "Check the order, headings and tables against the page.",
  ],
  doubtful_text: [
    "Some text is in doubt",
    "Check it against the page. Setting OCR to Always may read it better.",
  ],
  embedded_in_parts: [
    "Long chunks were embedded in parts",
    "Set the most tokens for a chunk to get sharper vectors.",
  ],
  embedded_object: [
    "An embedded object was not read",
    "Look at it in the original, or save it as a file of its own.",
  ],
  encoding_guessed: [
    "The encoding was guessed",
    "If the text looks garbled, run it again with Encoding set.",
  ],
  engine_failed: [
    "An engine failed on a part",
    "That part is missing or poorer. Check the engine, and run the file again.",
  ],
  engine_unavailable: [
    "An engine was missing",
    "What needed it was not read. Run doclane doctor, then the file again.",
  ],
  equation_skipped: ["An equation is only a picture", "Read it in the original."],
  field_not_found: [
    "A field was not found",
    "If the document has it, give the field a clearer description.",
  ],
  file_repaired: [
    "The file had to be repaired",
    "Content may be missing. Get a whole copy, or compare with the original.",
  ],
  font_missing: [
    "A font is missing",
    "Install a Chinese font such as fonts-noto-cjk, and run the file again.",
  ],
  formula_not_calculated: [
    "Formulas have no value",
    "Open the workbook in Excel, save it, and run it again.",
  ],
  frames_skipped: [
    "Only the first frame was read",
    "Save the other frames as pictures or as a TIFF.",
  ],
  geodata_unused: [
    "The drawing's location was not used",
    "Its geometry is in drawing coordinates. Set the location again in a newer CAD program.",
  ],
  geometry_approximate: ["Some shapes are approximate", "For exact ones, save the drawing as DXF."],
  geometry_truncated: [
    "Some geometry is left out",
    "The largest blocks keep only their text. Split the drawing to get all of it.",
  ],
  glossary_entry: ["A glossary entry is doubled or incomplete", "Give each term one translation."],
  glossary_miss: ["A glossary term was not used", "Correct the places that report.json lists."],
  hidden_sheet: [
    "A hidden sheet is left out",
    "To include it, run the file again with Hidden sheets on.",
  ],
  hidden_slide: ["A hidden slide is included", "Remove it from the file if it should not be read."],
  image_unreadable: [
    "A picture could not be read",
    "Look at it in the original, or save it as a PNG.",
  ],
  linked_content: ["Linked content was not fetched", "Embed it in the file, and run that again."],
  low_confidence: [
    "The scan was hard to read",
    "Check names and numbers against the page, or use a sharper scan.",
  ],
  macros_unchanged: ["Macros were not translated", "Check those that look for a cell's text."],
  mark_covered: [
    "A mark was covered with the print",
    "Check in the original that it is only a watermark.",
  ],
  missing_block: [
    "A block is not defined",
    "It is left out. Bind the drawing's references, and save it again.",
  ],
  more_warnings: ["There are more warnings", "manifest.json lists them all."],
  no_content: ["No content was found", "Check that this is the right file."],
  no_speech: ["No speech was found", "Check that the recording has sound."],
  no_tables: [
    "There is no table to export",
    "The workbook is empty. Export to Word or a web page for the text.",
  ],
  no_text: ["No text was read on a page", "If it has text, allow OCR or use a sharper scan."],
  not_drawn: [
    "The pages were not drawn",
    "Install LibreOffice for Office files, or export the file to PDF.",
  ],
  not_translated: ["Some text was not translated", "Text pairs shows each such block, and why."],
  nothing_to_translate: ["There was nothing to translate", "Check the file and the two languages."],
  number_changed: [
    "A number changed in translation",
    "Check the blocks that are marked in Text pairs.",
  ],
  pages_ignored: [
    "The choice of pages was not used",
    "The whole file was read. Save it as a PDF to choose pages.",
  ],
  paginate_ignored: ["The file was not laid out as pages", "That option is only for Word files."],
  looks_simplified: ["Gradients and glows are simplified", "Open the deck itself for its exact look."],
  partly_drawn: [
    "Only the top left part is drawn",
    "Open the original to see the rest of the sheet.",
  ],
  picture_not_read: [
    "The video's picture was not read",
    "Only its sound was. Save any slides in it as pictures.",
  ],
  picture_skipped: ["A picture is left out", "Copy it from the original."],
  scanned_page: ["Some scanned text was not replaced in place", "Its translation is on the next page."],
  signature_void: ["The signature does not carry over", "Keep the original as the signed copy."],
  small_type: ["Some translated text is small", "Check that it is legible on the page."],
  sound_incomplete: [
    "The recording is damaged or cut short",
    "The transcript is incomplete. Get a whole copy.",
  ],
  styles_guessed: [
    "Styles were placed by estimate",
    "Check the bold words and links in the translation.",
  ],
  table_flattened: [
    "A deeply nested table became paragraphs",
    "See the original for its structure.",
  ],
  picture_unread: ["Text in pictures was not translated", "Check the pictures that report.json lists."],
  text_clipped: ["A cell may show only part of its translation", "Widen or wrap the cells that report.json lists."],
  text_continued: ["A translation did not fit its place", "Follow its pointer to the note, on this page or the next."],
  text_left: ["Source text stayed in the translation", "Check the places that report.json lists."],
  text_off_page: ["Translated text leaves its page", "Read all of it in Text pairs."],
  text_overlap: ["Translated text overlaps other text", "Read it in Text pairs."],
  text_unfitted: ["A translation may not fit its shape", "Check the places that report.json lists."],
  track_skipped: ["Only the first sound track was read", "Save the others as files of their own."],
  truncated: ["The file is cut short", "Its end is missing. Get a whole copy, and run it again."],
  unbalanced_quotes: ["Quotes do not pair up", "Check the columns of those lines."],
  undecodable_bytes: [
    "Some characters could not be decoded",
    "Run the file again with Encoding set, or save it as UTF-8.",
  ],
  unknown_crs: [
    "The map's coordinate system is unknown",
    "Set it in your GIS when you load the geometry.",
  ],
  unknown_numbering: [
    "Some numbering may differ",
    "Check the numbers of lists and headings against the original.",
  ],
  unknown_symbol: ["A symbol is not known", "Look it up in the original."],
  unmapped_characters: [
    "Some characters could not be identified",
    "Run the file again with OCR set to Always.",
  ],
  unread_entities: [
    "Some of the drawing is left out",
    "Explode those entities in a CAD program, or print the drawing to PDF.",
  ],
  unread_form: ["Part of the form was not read", "Print it to PDF in Adobe Reader, and run that."],
  unreadable_part: [
    "A part could not be read",
    "It is missing from the result. See Warnings for which, and look at it in the original.",
  ],
  unseen_text: ["Invisible text is left out", "If you need it, it is in document.json."],
  unsupported_dropped: [
    "Some of the model's answers were dropped",
    "The document did not bear them out. Check what is missing, or use a stronger model.",
  ],
};
