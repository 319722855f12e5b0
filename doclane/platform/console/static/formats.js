// Formats by their names and extensions. `python -m scripts.generate` writes the lists.

const DRAWN = ["pdf", "jpeg", "jpg", "png", "webp", "bmp", "tiff", "tif", "gif", "avif", "heif", "heic", "hif"];
const WORD = ["docx", "docm", "dotx", "dotm", "doc", "dot", "rtf", "odt", "ott"];
const OFFICE = ["docx", "docm", "dotx", "dotm", "doc", "dot", "rtf", "odt", "ott", "pptx", "pptm", "ppsx", "potx", "ppt", "pps", "pot", "odp", "otp", "xlsx", "xlsm", "xltx", "xltm", "xlsb", "xls", "xlt", "ods", "ots"];

export const isDrawn = (format) => DRAWN.includes(format);
export const isOffice = (format) => OFFICE.includes(format);

/** Whether `paginate` would give the result boxes. A translation or an export has none. */
export const gainsBoxes = (format, operation) =>
  WORD.includes(format) && !["translate", "export"].includes(operation);

export const baseName = (key) => key.split("/").pop();

/** The best guess at a format where no conversion has told it. */
export const extensionOf = (key) => baseName(key).split(".").pop().toLowerCase();
