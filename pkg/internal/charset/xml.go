package charset

import (
	"encoding/xml"
	"io"
	"strings"
)

// DecodeXML reads a build's XML file into a value. It accepts HTML's entities, as
// Maven does.
func DecodeXML(data []byte, into any) error {
	decoder := xml.NewDecoder(strings.NewReader(Decode(data, "")))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder.Decode(into)
}
