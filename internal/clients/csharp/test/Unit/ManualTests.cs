// The manual's Unity client, which is examples/hello/unity/GameClient.cs.
#nullable enable
using System;
using System.Collections.Generic;
using System.Net.Sockets;
using System.Threading;
using static Harness;
using static Loopback;

static class ManualTests
{
    public static void AServerThatIsDownGivesOneDialogAndNoException()
    {
        using Socket deaf = Bound(); // it holds the port, and does not listen
        var dialogs = new List<string>();
        var game = new GameClient { url = "tcp://127.0.0.1:" + PortOf(deaf), ShowDialog = dialogs.Add };
        var engine = new Engine();
        SynchronizationContext.SetSynchronizationContext(engine);
        try
        {
            game.Start();
            Until(() =>
            {
                game.Update();
                return dialogs.Count > 0;
            });
            game.OnDestroy();
        }
        finally
        {
            SynchronizationContext.SetSynchronizationContext(null);
        }
        Equal(null, engine.Unhandled);
        Equal(1, dialogs.Count);
    }

    /// <summary>Like Unity's context, it is where an exception out of an async void method ends up.</summary>
    sealed class Engine : SynchronizationContext
    {
        public Exception? Unhandled;

        public override void Post(SendOrPostCallback callback, object? state)
        {
            try
            {
                callback(state);
            }
            catch (Exception error)
            {
                Unhandled = error;
            }
        }
    }
}
