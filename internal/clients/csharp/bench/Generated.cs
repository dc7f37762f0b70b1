// The generated codecs, as contenders.

struct GeneratedSnapshot : ICodec
{
    public void Read(Content content) => content.Snapshot.ReadFrom(content.Bytes);

    public void Write(Content content, Output output) => content.Snapshot.WriteTo(output.Buffer);
}

struct GeneratedInventory : ICodec
{
    public void Read(Content content) => content.Inventory.ReadFrom(content.Bytes);

    public void Write(Content content, Output output) => content.Inventory.WriteTo(output.Buffer);
}

struct GeneratedInput : ICodec
{
    public void Read(Content content) => content.Input.ReadFrom(content.Bytes);

    public void Write(Content content, Output output) => content.Input.WriteTo(output.Buffer);
}

struct GeneratedNames : ICodec
{
    public void Read(Content content) => content.Names.ReadFrom(content.Bytes);

    public void Write(Content content, Output output) => content.Names.WriteTo(output.Buffer);
}

struct GeneratedCompact : ICodec
{
    public void Read(Content content) => content.Compact.ReadFrom(content.Bytes);

    public void Write(Content content, Output output) => content.Compact.WriteTo(output.Buffer);
}
