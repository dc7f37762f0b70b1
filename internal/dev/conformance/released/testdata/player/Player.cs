// The released C# client's side of interop_test.go, which describes what it does and prints.
#nullable enable
using System;
using System.Buffers;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Released;
using Wire;

static class Player
{
    static void Main(string[] args)
    {
        using var client = new Client(Protocol.Instance);
        ClientException? end = null;
        client.Closed += why => end = why;
        client.On<Say>(say => Show("Say", say));
        client.OnSnapshot<Terrain>((terrain, _, _) => Show("Terrain", terrain));
        client.OnSnapshot<Realm>((world, came, went) =>
        {
            Show("Realm", world);
            Console.WriteLine("units " + CountUnits(came) + " " + CountUnits(went));
        });
        Task playing = Play(client, new TcpTransport(args[0], int.Parse(args[1])));
        while (end == null && !playing.IsFaulted)
        {
            client.Poll();
            Thread.Sleep(1);
        }
        playing.Wait();
        if (end!.Reason != Reason.Kicked) throw end;
        Console.WriteLine("kicked " + end.Text);
        if (client.RoundTripTime > TimeSpan.Zero) Console.WriteLine("pinged");
    }

    static async Task Play(Client client, TcpTransport transport)
    {
        await client.ConnectAsync(transport);
        Show("Receipt", await client.CallAsync(new Buy { Ware = "sword", Count = 300 }));
        try
        {
            await client.CallAsync(new Buy { Ware = "moon" });
        }
        catch (ClientException failure) when (failure.Reason == Reason.Refused)
        {
            Console.WriteLine("refused " + failure.Text);
        }
        client.Send(new Say { Text = "hail, 勇者", Shout = true });
    }

    static int CountUnits(EntityKeys entities) => entities.Count(entity => entity.List == Realm.UnitsPath);

    static void Show(string name, IMessage value)
    {
        var content = new ArrayBufferWriter<byte>();
        value.WriteTo(content);
        Console.WriteLine(name + " " + BitConverter.ToString(content.WrittenSpan.ToArray()).Replace("-", ""));
    }
}
