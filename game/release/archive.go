package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

// file is one entry of an archive.
type file struct {
	name string
	data []byte
	mode int64
}

// stamp is the date of every entry, so that one commit always gives the same bytes.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack returns an archive whose one folder holds the executable, its libraries' licences
// and the manual.
func (t target) pack(version string, executable []byte, manual map[string][]byte) (name string, archive []byte, err error) {
	notices, err := t.notices()
	if err != nil {
		return "", nil, err
	}
	product, game, extension, write := "hindsight", "game", ".tar.gz", writeTar
	if t.server {
		product += "-server"
	}
	if t.os == "windows" {
		game, extension, write = "game.exe", ".zip", writeZip
	}
	folder := fmt.Sprintf("%s-%s-%s-%s", product, version, t.os, t.arch)
	files := []file{{folder + "/" + game, executable, 0o755}, {folder + "/THIRD-PARTY.txt", notices, 0o644}}
	for _, path := range slices.Sorted(maps.Keys(manual)) {
		files = append(files, file{folder + "/" + path, manual[path], 0o644})
	}
	var packed bytes.Buffer
	err = write(&packed, files)
	return folder + extension, packed.Bytes(), err
}

func writeTar(w io.Writer, files []file) error {
	zipped := gzip.NewWriter(w)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.data)), ModTime: stamp})
		if err == nil {
			_, err = archive.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func writeZip(w io.Writer, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: stamp})
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
