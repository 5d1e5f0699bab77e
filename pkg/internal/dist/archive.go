package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// A member is one file of an archive.
type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// modified is the time of every member, so that an archive depends on its content alone.
var modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// archive builds jatlas and returns the name and the content of its archive,
// which unpacks into one folder.
func (p platform) archive(version string) (name string, data []byte, err error) {
	program, err := p.build(version)
	if err != nil {
		return "", nil, err
	}
	licences, err := p.licences()
	if err != nil {
		return "", nil, err
	}
	folder := fmt.Sprintf("jatlas_%s_%s_%s", version, p.os, p.arch)
	pack, programName, extension := packTar, "jatlas", ".tar.gz"
	if p.os == "windows" {
		pack, programName, extension = packZip, "jatlas.exe", ".zip"
	}
	members := []member{{folder + "/" + programName, 0o755, program}, {folder + "/THIRD-PARTY-LICENSES.txt", 0o644, licences}}
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return "", nil, err
		}
		members = append(members, member{folder + "/" + name, 0o644, text})
	}
	data, err = pack(members)
	return folder + extension, data, err
}

func packTar(members []member) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for _, m := range members {
		if err := w.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: modified}); err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zipped.Close())
	return out.Bytes(), err
}

func packZip(members []member) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(m.mode)
		file, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
