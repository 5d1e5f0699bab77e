package charset

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"jatlas/pkg/internal/notice"
)

// OfXML returns the encoding that an XML document declares, or "".
func OfXML(data []byte) (declared string) {
	// XML 1.0, appendix F: a declaration in UTF-16 shows its own byte order.
	switch {
	case bytes.HasPrefix(data, []byte("<\x00?\x00")):
		return "UTF-16LE"
	case bytes.HasPrefix(data, []byte("\x00<\x00?")):
		return "UTF-16BE"
	}
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimSpace(data)))
	decoder.CharsetReader = func(name string, rest io.Reader) (io.Reader, error) {
		declared = name
		return rest, nil
	}
	_, _ = decoder.RawToken() // whoever reads the document finds its faults
	return declared
}

// CheckXML returns an error if a document is not in the encoding that it declares.
// The caller names the file.
func CheckXML(data []byte) error {
	if _, err := Decode("it", data, OfXML(data)); err != nil {
		return fmt.Errorf(`%s; name its encoding in <?xml version="1.0" encoding="..."?>`, notice.AsError(err).Message)
	}
	return nil
}

// NewXMLDecoder reads a document in the encoding that it declares. Like Maven, it
// accepts HTML's entities, and bytes that are not in the encoding.
func NewXMLDecoder(data []byte) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(Skim(data, OfXML(data))))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder
}

// DecodeXML reads a document into a value, with [NewXMLDecoder].
func DecodeXML(data []byte, into any) error { return NewXMLDecoder(data).Decode(into) }
