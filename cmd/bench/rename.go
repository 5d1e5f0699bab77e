package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"
)

// multiply returns a folder with the corpus and times-1 copies of it, each with
// its packages moved under a new one, so that no class repeats.
func (b *bench) multiply(times int) string {
	defer debug.FreeOSMemory()
	dir, packages := b.copyOf(b.corpus()), map[string]bool{}
	for _, jar := range jarsIn(b.corpus()) {
		listPackages(must(os.ReadFile(jar)), packages)
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.NumCPU())
	for i := 1; i < times; i++ {
		r := renamer{fmt.Sprintf("c%d/", i), packages}
		workers.Go(func() error {
			if !attempt("renaming", func() {
				for _, jar := range jarsIn(b.corpus()) {
					check(b.ctx.Err())
					writeFile(dir, r.prefix+filepath.Base(jar), string(r.jar(must(os.ReadFile(jar)))))
				}
			}) {
				return fmt.Errorf("copy %d of the corpus could not be made", i)
			}
			return nil
		})
	}
	check(workers.Wait())
	return dir
}

func listPackages(jar []byte, packages map[string]bool) {
	for _, file := range openZip(jar).File {
		switch path.Ext(file.Name) {
		case ".class":
			packages[path.Dir(file.Name)] = true
		case ".jar":
			listPackages(inflate(file, nil), packages)
		}
	}
}

// A renamer puts a prefix before each of some packages, named with slashes.
type renamer struct {
	prefix   string
	packages map[string]bool
}

// jar keeps every entry, so that a copy costs as much to read as the original.
func (r renamer) jar(data []byte) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, file := range openZip(data).File {
		switch path.Ext(file.Name) {
		case ".class":
			name := r.prefix + file.Name
			if rest, ok := strings.CutPrefix(file.Name, "META-INF/versions/"); ok {
				name = "META-INF/versions/" + strings.Replace(rest, "/", "/"+r.prefix, 1)
			}
			must(must(writer.Create(name)).Write(r.class(inflate(file, nil))))
		case ".jar":
			must(must(writer.Create(file.Name)).Write(r.jar(inflate(file, nil))))
		default:
			if !strings.HasSuffix(file.Name, "/") {
				check(writer.Copy(file))
			}
		}
	}
	check(writer.Close())
	return out.Bytes()
}

// constantBytes holds the length of each constant but Utf8, by tag (JVMS 4.4).
var constantBytes = [...]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// class rewrites the text in a sound class file's constant pool.
func (r renamer) class(data []byte) []byte {
	const header, utf8Tag = 10, 1
	out, rest := append(make([]byte, 0, len(data)*5/4), data[:header]...), data[header:]
	for slots := int(binary.BigEndian.Uint16(data[8:])) - 1; slots > 0; slots-- {
		if tag := rest[0]; tag != utf8Tag {
			size := constantBytes[tag]
			out, rest = append(out, rest[:1+size]...), rest[1+size:]
			slots -= size / 8 // a long or a double takes two
			continue
		}
		end := 3 + int(binary.BigEndian.Uint16(rest[1:]))
		text := r.text(string(rest[3:end]))
		out = append(binary.BigEndian.AppendUint16(append(out, utf8Tag), uint16(len(text))), text...)
		rest = rest[end:]
	}
	return append(out, rest...)
}

// text renames the class that s is, or those in a descriptor or a signature.
func (r renamer) text(s string) string {
	moved := func(name string) bool {
		slash := strings.LastIndexByte(name, '/')
		return slash > 0 && r.packages[name[:slash]]
	}
	switch {
	case len(s) > 1<<15: // only a string is so long, and it must stay within 64 KB
		return s
	case !strings.Contains(s, ";") && moved(s):
		return r.prefix + s
	}
	var out strings.Builder
	for {
		start := strings.IndexByte(s, 'L') + 1
		length := strings.IndexAny(s[start:], ";<:")
		if start == 0 || length < 0 {
			return out.String() + s
		}
		if out.WriteString(s[:start]); moved(s[start : start+length]) {
			out.WriteString(r.prefix)
		}
		out.WriteString(s[start : start+length])
		s = s[start+length:]
	}
}
