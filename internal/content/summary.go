package content

// Summary is a component in one line.
type Summary struct {
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  string `json:"source"`
	Files   int    `json:"files"`
	Size    int64  `json:"size"`
}

// Summary counts the component's files and bytes.
func (c *Component) Summary() Summary {
	summary := Summary{Kind: c.Kind, Name: c.Name, Version: c.Version, Source: c.Source, Files: len(c.Artifacts)}
	for _, a := range c.Artifacts {
		summary.Size += a.Size
	}
	return summary
}
