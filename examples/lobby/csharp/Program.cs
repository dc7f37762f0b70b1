// A console client of the lobby. For Unity, copy the folder generated, and call
// client.Poll in Update where Main has its loop. With the .NET SDK, in the checkout:
//
//     go generate ./examples/lobby
//     .ci/csc dotnet ./lobby examples/lobby/csharp/*.cs examples/lobby/csharp/generated/*.cs
//     LOBBY_PASSWORD=sesame ./lobby 127.0.0.1 7100 open "Best of three"
using System;
using System.Collections.Generic;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Wire;

namespace LobbyClient
{
    static class Program
    {
        static int Main(string[] args)
        {
            try
            {
                using var client = new Client(Protocol.Instance);
                Task command = Run(client, args);
                while (!command.IsCompleted)
                {
                    client.Poll();
                    Thread.Sleep(10); // a game would draw a frame here
                }
                command.GetAwaiter().GetResult();
                return 0;
            }
            catch (Exception e)
            {
                string problem = e is ClientException { Reason: Reason.Refused } refusal ? "refused: " + Escape(refusal.Text) : e.Message;
                Console.Error.WriteLine("lobby: " + problem);
                return 1;
            }
        }

        static Task Run(Client client, string[] args) => (args.Length, args.Length > 2 ? args[2] : "") switch
        {
            (3, "list") => List(client, Server(args)),
            (4, "open") => Play(client, Server(args), new OpenRoom { Title = args[3], Size = 2, Password = Password(), Rule = 7 }),
            (4, "enter") => Play(client, Server(args), new EnterRoom { RoomID = ulong.Parse(args[3]), Password = Password() }),
            _ => throw new ArgumentException("usage: lobby HOST PORT list | open TITLE | enter ROOM"),
        };

        static ITransport Server(string[] args) => new TcpTransport(args[0], int.Parse(args[1]));

        static async Task List(Client client, ITransport server)
        {
            await client.ConnectAsync(server);
            RoomList list = await client.CallAsync(new ListRooms());
            Console.WriteLine("rooms: " + list.Rooms.Length);
            foreach (RoomInfo room in list.Rooms) Console.WriteLine(Describe(room));
        }

        // Opens or enters a room, and prints its changes up to the match.
        static async Task Play(Client client, ITransport server, ICall<Entered> request)
        {
            // The room's first change comes before the reply, but reads better after it.
            var early = new List<RoomInfo>();
            Action<RoomInfo> show = early.Add;
            var match = new TaskCompletionSource<RoomInfo>();
            client.On<RoomInfo>(room => show(room));
            client.On<Matched>(matched => match.TrySetResult(matched.Room));
            client.Closed += why => match.TrySetException(why);
            await client.ConnectAsync(server);

            Entered seat = await client.CallAsync(request);
            Console.WriteLine("entered room " + seat.RoomID + " as player " + seat.PlayerID);
            show = room => Console.WriteLine(Describe(room));
            early.ForEach(show);
            Console.WriteLine("matched " + Describe(await match.Task));
        }

        static byte[] Password()
        {
            byte[] password = Encoding.UTF8.GetBytes(Environment.GetEnvironmentVariable("LOBBY_PASSWORD") ?? "");
            if (password.Length > 20) throw new ArgumentException("LOBBY_PASSWORD is over 20 bytes long");
            Array.Resize(ref password, 20);
            return password;
        }

        static string Describe(RoomInfo room) =>
            $"room {room.ID} \"{Escape(room.Title)}\", rule {room.Rule}, {room.Members.Length} of {room.Size} players: [{string.Join(" ", room.Members)}]";

        // A stranger wrote this text. In Unity, turn off rich text where you show it.
        static string Escape(string text) =>
            Regex.Replace(text, @"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}""\\]", c => "\\u" + ((int)c.Value[0]).ToString("x4"));
    }
}
