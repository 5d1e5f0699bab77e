package testrun

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
)

// A reportWriter copies JUnit XML to a folder of the user's, if there is one.
type reportWriter struct {
	dir   string
	clean func(string) string
	taken map[string]bool // Two modules may have a class of the same name.
}

func (w reportWriter) copy(files []string) error {
	if w.dir == "" {
		return nil
	}
	err := os.MkdirAll(w.dir, 0o755)
	for _, file := range files {
		name := filepath.Base(file)
		for i := 2; w.taken[name]; i++ {
			name = fmt.Sprintf("%s-%d.xml", strings.TrimSuffix(filepath.Base(file), ".xml"), i)
		}
		w.taken[name] = true
		content, failure := w.cleaned(file)
		if failure == nil {
			failure = os.WriteFile(filepath.Join(w.dir, name), content, 0o644)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// cleaned returns a report without secrets, and so without the JVM's properties.
func (w reportWriter) cleaned(file string) ([]byte, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(xml.Header)
	decoder, encoder := charset.NewXMLDecoder(content), xml.NewEncoder(out)
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == "properties" {
				err = decoder.Skip()
				continue
			}
			token.Attr = slices.DeleteFunc(token.Attr, func(a xml.Attr) bool { return a.Name.Space != "" })
			for i, attribute := range token.Attr {
				token.Attr[i].Value = w.clean(attribute.Value)
			}
			err = encoder.EncodeToken(token)
		case xml.EndElement:
			err = encoder.EncodeToken(token)
		case xml.CharData:
			err = encoder.EncodeToken(xml.CharData(w.clean(string(token))))
		}
	}
	if errors.Is(err, io.EOF) {
		err = encoder.Close()
	}
	return out.Bytes(), err
}
