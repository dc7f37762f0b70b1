// The Unity client of the hello game. In a project, Game derives from MonoBehaviour, whose
// engine calls Start, Update and OnDestroy, and the three hooks draw and read the keys.
using System;
using Hello;
using Wire;

sealed class Game
{
    public Action<Hero> Draw = _ => { };
    public Action<string> ShowDialog = _ => { };
    public Move move = new Move();

    readonly Client client = new Client(Hello.Protocol.Instance);

    public async void Start()
    {
        client.OnSnapshot<World>((world, came, went) => { foreach (Hero hero in world.Heroes) Draw(hero); });
        client.Closed += why => ShowDialog(why.Message);
        await client.ConnectAsync(new TcpTransport("localhost", 7000));
        Welcome welcome = await client.CallAsync(new Login { Name = "ada" });
    }

    public void Update()
    {
        client.Poll(); // runs handlers and completes tasks
        if (client.IsConnected) client.Send(move);
    }

    public void OnDestroy() => client.Dispose();
}
