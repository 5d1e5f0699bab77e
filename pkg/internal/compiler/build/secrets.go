package build

import (
	"os"
	"path"
	"path/filepath"

	"jatlas/pkg/internal/notice"
)

// learnSecrets has the credentials in a build's settings hidden from whatever
// its tools will say.
func (s *survey) learnSecrets() {
	learnFiles(s.settings...)
	for _, file := range s.files {
		if s.maven.projects[file.Path] != nil || s.defines(file.Path) || path.Base(file.Path) == "maven-wrapper.properties" {
			learnFiles(s.Tree.Abs(file.Path))
		}
	}
}

// learnFiles takes settings files, and folders of them.
func learnFiles(files ...string) {
	for _, file := range files {
		if !isJar(file) {
			notice.LearnSettings(readText(file))
		}
		entries, _ := os.ReadDir(file)
		for _, entry := range entries {
			notice.LearnSettings(readText(filepath.Join(file, entry.Name())))
		}
	}
}
