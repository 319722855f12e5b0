import io

import docx


def word_file():
    document = docx.Document()
    document.add_heading("Boarding")
    document.add_paragraph("Passengers show their tickets at the gangway before they come aboard.")
    document.add_page_break()
    document.add_heading("Drills")
    document.add_paragraph("The lifeboat drill is held every Friday, whatever the weather may be.")
    document.save(file := io.BytesIO())
    return file.getvalue()
