// A console client of the lobby. For Unity, copy Connection.cs, Messages.cs and
// Gamewire.cs, and take from this file what you need. With the .NET SDK, in the checkout:
//
//     .ci/csc dotnet ./lobby examples/lobby/csharp/*.cs
//     LOBBY_PASSWORD=sesame ./lobby 127.0.0.1 7100 open "Best of three"
using System;
using System.IO;
using System.Net.Sockets;
using System.Text;
using System.Text.RegularExpressions;

namespace LobbyClient
{
    static class Program
    {
        // The codes of protocol.go.
        const byte ClassRequest = 1, ClassResponse = 2, ClassNotice = 3;
        const byte FlagOpen = 1, FlagEnter = 2, FlagList = 4;
        const byte FlagEntered = 1, FlagRoomInfo = 2, FlagMatched = 3, FlagRoomList = 4;

        static int Main(string[] args)
        {
            try
            {
                if (args.Length != (args.Length > 2 && args[2] == "list" ? 3 : 4))
                    throw new ArgumentException("usage: lobby HOST PORT list | open TITLE | enter ROOM");
                using (TcpClient socket = new TcpClient(args[0], int.Parse(args[1])) { NoDelay = true })
                {
                    Connection connection = new Connection(socket.GetStream());
                    Request(connection, args);
                    Follow(connection);
                }
                return 0;
            }
            catch (Exception e)
            {
                Console.Error.WriteLine("lobby: " + e.Message);
                return 1;
            }
        }

        static void Request(Connection connection, string[] args)
        {
            if (args[2] == "open")
                connection.Send(ClassRequest, FlagOpen, new OpenRoom { Title = args[3], Size = 2, Password = Password(), Rule = 7 }.Write);
            else if (args[2] == "enter")
                connection.Send(ClassRequest, FlagEnter, new EnterRoom { RoomID = ulong.Parse(args[3]), Password = Password() }.Write);
            else if (args[2] == "list")
                connection.Send(ClassRequest, FlagList, new ListRooms().Write);
            else
                throw new ArgumentException("the commands are list, open and enter");
        }

        static byte[] Password()
        {
            byte[] password = Encoding.UTF8.GetBytes(Environment.GetEnvironmentVariable("LOBBY_PASSWORD") ?? "");
            if (password.Length > 20) throw new ArgumentException("LOBBY_PASSWORD is over 20 bytes long");
            Array.Resize(ref password, 20);
            return password;
        }

        // Prints notices until the request is answered and the list or the match has come.
        static void Follow(Connection connection)
        {
            for (bool answered = false, done = false; !answered || !done; )
            {
                Message m = connection.Receive();
                if (m == null) throw new EndOfStreamException("the server hung up");
                if (m.Class == ClassResponse)
                {
                    Result result = Response.Read(m.Open()).Result;
                    if (result != Result.OK) throw new IOException("refused: result " + (byte)result);
                    answered = true;
                }
                else if (m.Class == ClassNotice)
                {
                    Show(m);
                    done |= m.Flag == FlagMatched || m.Flag == FlagRoomList;
                }
            }
        }

        static void Show(Message m)
        {
            switch (m.Flag)
            {
                case FlagEntered:
                    Entered entered = Entered.Read(m.Open());
                    Console.WriteLine("entered room " + entered.RoomID + " as player " + entered.PlayerID);
                    break;
                case FlagRoomInfo:
                    Console.WriteLine(Describe(RoomInfo.Read(m.Open())));
                    break;
                case FlagMatched:
                    Console.WriteLine("matched " + Describe(RoomInfo.Read(m.Open())));
                    break;
                case FlagRoomList:
                    Wire.WireList<RoomInfo> rooms = RoomList.Read(m.Open()).Rooms;
                    Console.WriteLine("rooms: " + rooms.Length);
                    foreach (RoomInfo room in rooms) Console.WriteLine(Describe(room));
                    break;
            }
        }

        static string Describe(RoomInfo room)
        {
            // A stranger wrote the title. In Unity, turn off rich text where you show it.
            string title = Regex.Replace(room.Title, @"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}""\\]", c => "\\u" + ((int)c.Value[0]).ToString("x4"));
            return string.Format("room {0} \"{1}\", rule {2}, {3} of {4} players: [{5}]",
                room.ID, title, room.Rule, room.Members.Length, room.Size, string.Join(" ", room.Members));
        }
    }
}
