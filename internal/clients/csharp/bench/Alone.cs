// The contenders that have a process to themselves, for the tables of internal/dev/bench/forms.go.
#nullable enable
using System;
using System.Buffers;
using System.IO;
using Forms;
using Wire;

static class Alone
{
    public static Func<int> Contender(string job, string message, string name, byte[][] inputs) => message switch
    {
        "Parcel" => Deliveries.Contender(job, name, inputs),
        "Tree" => Coding(job, () => new Tree(), inputs),
        "Flat" => Coding(job, () => new Flat(), inputs),
        "ByUnion" => Replicas.Applying<ByUnion>(inputs, false),
        "ByName" => Replicas.Applying<ByName>(inputs, false),
        "ByPointers" => Replicas.Applying<ByPointers>(inputs, false),
        _ => throw new ArgumentException("there is no message " + message),
    };

    // Every input is decoded into one value, as OnBorrowed does, so its shape changes with each.
    static Func<int> Coding(string job, Func<IMessage> create, byte[][] inputs)
    {
        var output = new ArrayBufferWriter<byte>(1 << 20);
        IMessage shared = create();
        IMessage[] values = Array.ConvertAll(inputs, _ => job == "decode" ? shared : create());
        for (int i = 0; i < inputs.Length; i++)
        {
            values[i].ReadFrom(inputs[i]);
            output.Clear();
            values[i].WriteTo(output);
            if (!output.WrittenSpan.SequenceEqual(inputs[i])) throw new InvalidDataException("a value does not give its content back");
        }
        GC.Collect();
        int Decode()
        {
            foreach (byte[] input in inputs) shared.ReadFrom(input);
            return inputs.Length;
        }
        int Encode()
        {
            output.Clear();
            foreach (IMessage value in values) value.WriteTo(output);
            return values.Length;
        }
        return job == "decode" ? Decode : new Func<int>(Encode);
    }
}
