// Protoc writes the protobuf and vtprotobuf code of one file in the schema folder to the
// current folder. It stands in for the real protoc, so that the benchmarks need only Go.
//
//	protoc FILE.proto VTPROTO_OPTIONS
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: protoc FILE.proto VTPROTO_OPTIONS")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(path, vtprotoOptions string) error {
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{ImportPaths: []string{filepath.Dir(path)}}}
	files, err := compiler.Compile(context.Background(), filepath.Base(path))
	if err != nil {
		return err
	}
	file := protodesc.ToFileDescriptorProto(files[0])
	if err := runPlugin("google.golang.org/protobuf/cmd/protoc-gen-go", file, "paths=source_relative"); err != nil {
		return err
	}
	return runPlugin("github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto@v0.6.0", file, "paths=source_relative,"+vtprotoOptions)
}

// runPlugin runs a protoc plugin, and saves the files that it returns.
func runPlugin(plugin string, file *descriptorpb.FileDescriptorProto, options string) error {
	request, err := proto.Marshal(&pluginpb.CodeGeneratorRequest{
		FileToGenerate: []string{file.GetName()},
		Parameter:      &options,
		ProtoFile:      []*descriptorpb.FileDescriptorProto{file},
	})
	if err != nil {
		return err
	}
	cmd := exec.Command("go", "run", plugin)
	cmd.Stdin = bytes.NewReader(request)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", plugin, err)
	}
	var response pluginpb.CodeGeneratorResponse
	if err := proto.Unmarshal(output, &response); err != nil {
		return fmt.Errorf("%s: %w", plugin, err)
	}
	if response.Error != nil {
		return fmt.Errorf("%s: %s", plugin, response.GetError())
	}
	for _, written := range response.File {
		if err := save(written.GetName(), written.GetContent()); err != nil {
			return err
		}
	}
	return nil
}

// save leaves a fresh file alone, since another check may be compiling it.
func save(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
