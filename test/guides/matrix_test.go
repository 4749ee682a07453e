//go:build matrix

package guides

func leftToMatrix(step) bool { return false }
