package sheet

import "os"

// Sheets names the visible sheets of a workbook, for someone who has to choose. Any other file has none.
func Sheets(path string) (names []string) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	w := &workbook{strings: &sharedStrings{}, formats: newFormats()}
	defer w.strings.close()
	defer w.formats.close()
	if w.archive, err = openArchive(&spool{file: file, size: info.Size()}); err != nil || w.readIndex() != nil {
		return nil
	}
	for _, t := range w.sheets {
		if !t.hidden {
			names = append(names, t.name)
		}
	}
	return names
}
