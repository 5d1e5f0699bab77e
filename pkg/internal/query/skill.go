package query

import _ "embed"

//go:embed skill.md
var skillText string

// Skill asks for the page that tells an agent when to use the command line.
type Skill struct{}

func (Skill) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "skill", Group: ServeAgents,
			Short:    "Print a SKILL.md that tells an agent when jatlas beats grep",
			Examples: []string{"jatlas skill > .claude/skills/jatlas/SKILL.md", "jatlas skill >> AGENTS.md"},
		}},
		Static: func() Answer { return &SkillAnswer{Page: skillText} },
	}
}

func (Skill) newAnswer() *SkillAnswer { return new(SkillAnswer) }

// SkillAnswer holds the page.
type SkillAnswer struct {
	Page string `json:"text"`
	Outcome
}

// Text implements [Answer].
func (a *SkillAnswer) Text() string {
	if a.Page == "" {
		return a.emptyText("No page")
	}
	return a.Page
}
