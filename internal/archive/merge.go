package archive

import (
	"bufio"
	"context"
	"io"
	"os"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/outfile"
	"ferry/internal/term"
)

// Merge writes the full bundle that b, a delta, stands for, and returns its size. Whatever comes
// from base is checked against the delta's chunk tables, so the base needs no trust of its own.
func (b *Bundle) Merge(ctx context.Context, path string, base *Bundle, ui *term.UI) (int64, error) {
	names := map[string]bool{}
	for _, e := range b.metadata {
		names[e.name] = true
	}
	installers, blobs := payloadOf(&b.Release)
	entries, end := place(b.metadata[len(b.metadata)-1].end(), slices.Concat(installers, blobs), names, nil)
	lacking := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return b.Has(e.table.SHA256) || base.Has(e.table.SHA256) })
	if len(lacking) > 0 {
		return 0, fault.Input("the base lacks %d of the files that the delta leaves out, such as %s", len(lacking), lacking[0].label()).
			Fix("give the full bundle %s as the base", b.Delta.Base)
	}
	tail, err := encodeTail(rootSignatures(b.Signatures))
	if err != nil {
		return 0, err
	}
	size := end + int64(len(tail))
	out, err := outfile.Create(path, BundleKind, size)
	if err != nil {
		return 0, err
	}
	defer out.Discard()

	bar := ui.Bar("merging", size)
	defer bar.Close()
	// A bufio.Writer keeps its first error for Flush.
	buffered := bufio.NewWriterSize(&watched{ctx: ctx, out: out.File, progress: bar.Add}, ChunkSize)
	if err := b.writeIndexes(buffered); err != nil {
		return 0, err
	}
	for _, e := range entries {
		_, _ = buffered.Write(header(e.name, e.table.Size))
		if err := b.copyBlob(buffered, e, base); err != nil {
			return 0, err
		}
		_, _ = buffered.Write(zeros[:padding(e.table.Size)])
	}
	_, _ = buffered.Write(tail)
	if err := buffered.Flush(); err != nil {
		return 0, err
	}
	return size, out.Commit()
}

func (b *Bundle) copyBlob(w io.Writer, e *entry, base *Bundle) error {
	holder, label := b, e.label()
	if !b.Has(e.table.SHA256) {
		holder, label = base, "in the base, "+label
	}
	held := holder.held[e.table.SHA256]
	raw := io.NewSectionReader(holder.source, held.dataOffset(), held.table.Size)
	_, err := io.Copy(w, newChunkReader(raw, b.tables[e.table.SHA256], 0, label))
	return err
}

// watched is a writer that reports progress and stops with its context.
type watched struct {
	ctx      context.Context
	out      *os.File
	offset   int64
	progress func(int64)
}

func (w *watched) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	w.progress(int64(len(p)))
	n, err := outfile.WriteThrough(w.out, p, w.offset)
	w.offset += int64(n)
	return n, err
}
