// Echoes the messages on standard input, which it takes a few bytes at a time.
using System;
using System.IO;
using LobbyClient;

sealed class Trickle : MemoryStream
{
    readonly Stream source = Console.OpenStandardInput();
    int reads;

    public override int ReadByte() { return source.ReadByte(); }

    public override int Read(byte[] buffer, int offset, int count)
    {
        if (count == 0) throw new InvalidOperationException("a socket may block on a read of no bytes");
        return source.Read(buffer, offset, Math.Min(count, 1 + reads++ / 4));
    }

    static int Main()
    {
        Connection input = new Connection(new Trickle()), output = new Connection(Console.OpenStandardOutput());
        try
        {
            for (Message m; (m = input.Receive()) != null; )
                output.Send(m.Class, m.Flag, w => w.Write(m.Content));
            return 0;
        }
        catch (IOException e)
        {
            Console.Error.WriteLine(e.Message);
            return 1;
        }
    }
}
