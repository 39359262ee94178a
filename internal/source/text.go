package source

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	byteOrderMark = "\uFEFF"
	saveAsUTF8    = "Save the file as UTF-8."
)

// decodeText returns a file as UTF-8 without byte order marks, each line of it
// ending in LF. kubectl ends the last line too, which matters to a block scalar.
func decodeText(data []byte) (string, *fault) {
	text := string(data)
	if order := utf16Order(data); order != nil {
		var flaw *fault
		if text, flaw = decodeUTF16(data, order); flaw != nil {
			return "", flaw
		}
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	// Concatenated files have marks at the start of later lines, where no value can be.
	text = strings.ReplaceAll(strings.TrimLeft(text, byteOrderMark), "\n"+byteOrderMark, "\n")
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, nil
}

// utf16Order returns nil for other encodings. Without a mark, the order shows
// in the first character, which in a manifest is ASCII.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	default:
		return nil
	}
}

// decodeUTF16 refuses what library decoders replace in silence.
func decodeUTF16(data []byte, order binary.ByteOrder) (string, *fault) {
	var text strings.Builder
	text.Grow(len(data) / 2)
	for len(data) >= 2 {
		r, width := rune(order.Uint16(data)), 2
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r, width = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))), 4; r == utf8.RuneError {
				break
			}
		}
		text.WriteRune(r)
		data = data[width:]
	}
	if len(data) > 0 {
		return "", &fault{lineAt(text.String(), text.Len()), "the text is not valid UTF-16", saveAsUTF8}
	}
	return text.String(), nil
}

// checkCharacters finds the first character that YAML does not allow, or for
// JSON, which allows more, the first that is not UTF-8.
func checkCharacters(text string, isJSON bool) *fault {
	for i, r := range text {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t':
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			return &fault{lineAt(text, i), "the text is not valid UTF-8", saveAsUTF8}
		case isJSON:
		case r < 0xA0 && r != 0x85, r == 0xFFFE, r == 0xFFFF:
			return &fault{lineAt(text, i), "the text holds a control character", "Remove it, and save the file as UTF-8 text."}
		}
	}
	return nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}
