package query

import "strings"

// Describe asks what a type, method or field is.
type Describe struct {
	Symbol string `json:"symbol"`
}

func (Describe) name() string           { return "describe" }
func (Describe) blank() *DescribeAnswer { return new(DescribeAnswer) }
func (q Describe) validate() error {
	return notBlank("symbol", q.Symbol, "OrderService or OrderService#place")
}

// A Member is a method, field or nested type of a described type.
type Member struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	Signature string `json:"signature"`
	Location
}

// DescribeAnswer describes one symbol. For a method, the supertypes are the
// methods that it overrides and the subtypes are those that override it.
type DescribeAnswer struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Location
	Library     string   `json:"library"`
	Signature   string   `json:"signature"`
	Doc         string   `json:"doc"`
	Annotations []string `json:"annotations"`
	Members     []Member `json:"members"`
	Supertypes  []string `json:"supertypes"`
	Subtypes    []string `json:"subtypes"`
	Outcome
}

func (a *DescribeAnswer) lists() []list {
	return []list{rowsOf(&a.Members), rowsOf(&a.Supertypes), rowsOf(&a.Subtypes)}
}

// Text implements [Answer].
func (a *DescribeAnswer) Text() string {
	var b strings.Builder
	writeRow(&b, 0, a.ID, a.Place(), a.Library)
	for _, annotation := range a.Annotations {
		writeRow(&b, 0, annotation)
	}
	writeRow(&b, 0, a.Signature)
	if a.Doc != "" {
		b.WriteString("\n" + strings.TrimSpace(a.Doc) + "\n")
	}
	members := make([]string, len(a.Members))
	for i, m := range a.Members {
		members[i] = m.Signature
	}
	above, below := "Supertypes", "Subtypes"
	if strings.Contains(a.ID, "#") {
		above, below = "Overrides", "Overridden by"
	}
	writeSection(&b, "Members", members)
	writeSection(&b, above, a.Supertypes)
	writeSection(&b, below, a.Subtypes)
	return b.String()
}
