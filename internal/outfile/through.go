package outfile

import "os"

// stride is how much WriteThrough hands to the disk at a time.
const stride = 8 << 20

// WriteThrough is WriteAt for a file that is written in long runs. It sets the disk to work on what lies behind,
// so that the final sync has little to wait for, and a power cut takes little.
func WriteThrough(file *os.File, p []byte, offset int64) (int, error) {
	n, err := file.WriteAt(p, offset)
	if boundary := (offset + int64(n)) / stride * stride; boundary > offset {
		startWriting(file, boundary-stride, stride)
	}
	return n, err
}
