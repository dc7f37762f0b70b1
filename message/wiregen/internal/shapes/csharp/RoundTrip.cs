// Answers each line "Type base64" with what the generated class reads from those
// bytes and writes again, or with its exception. "Write name" writes one of Make's values.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

static class RoundTrip
{
    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null; )
        {
            string[] words = line.Split(' ');
            MemoryStream output = new MemoryStream();
            try
            {
                object value = words[0] == "Write" ? Make(words[1]) : Read(words[0], Convert.FromBase64String(words[1]));
                Call(value.GetType(), "Write", value, new BinaryWriter(output));
                Console.WriteLine(Convert.ToBase64String(output.ToArray()) + " " + Describe(value));
            }
            catch (ShapesShapes.Wire.WireException e) { Report(e.Cause, e.Field, e.Offset, output); }
            catch (ShapesMore.Wire.WireException e) { Report(e.Cause, e.Field, e.Offset, output); }
        }
    }

    static void Report(Enum cause, string field, long offset, Stream output)
    {
        Console.WriteLine("{" + cause + " " + Escape(field) + " " + offset + "}" + (output.Length > 0 ? " after writing" : ""));
    }

    static string Escape(string name) { return Uri.EscapeDataString(name); }

    static Type Class(string name) { return Type.GetType("ShapesMore." + name) ?? Type.GetType("ShapesShapes." + name); }

    static object Read(string name, byte[] content)
    {
        // The content need not start its stream.
        MemoryStream input = new MemoryStream(new byte[3].Concat(content).ToArray()) { Position = 3 };
        return Call(Class(name), "Read", null, new BinaryReader(input));
    }

    static object Call(Type type, string method, object target, object argument)
    {
        try { return type.GetMethod(method).Invoke(target, new[] { argument }); }
        catch (TargetInvocationException e) { throw e.InnerException; }
    }

    // Pairs names with values, since bytes would survive two fields that changed places.
    static string Describe(object v)
    {
        if (v == null) return "null";
        if (v is string) return Convert.ToBase64String(System.Text.Encoding.UTF8.GetBytes((string)v));
        if (v is float) return float.IsNaN((float)v) ? "NaN" : BitConverter.DoubleToInt64Bits((float)v).ToString();
        if (v is double) return double.IsNaN((double)v) ? "NaN" : BitConverter.DoubleToInt64Bits((double)v).ToString();
        if (v is Array) return "[" + string.Join(",", ((Array)v).Cast<object>().Select(Describe)) + "]";
        if (v.GetType().IsPrimitive) return v.ToString().ToLowerInvariant();
        IEnumerable<string> fields = v.GetType().GetFields().Select(f => Escape(f.Name.TrimEnd('_')) + "=" + Describe(f.GetValue(v)));
        return "(" + string.Join(",", fields.OrderBy(f => f, StringComparer.Ordinal)) + ")";
    }

    static object Make(string name)
    {
        switch (name)
        {
            case "Texts.Short": return new ShapesShapes.Texts { Short = new string('你', 86) };
            case "Texts.Medium": return new ShapesShapes.Texts { Plain = "abc", Medium = new string('x', 65536) };
            case "Texts.Fixed": return new ShapesShapes.Texts { Fixed = new string('x', 21) };
            case "Texts.Tag": return new ShapesShapes.Texts { Tag = "部屋" };
            case "Texts.Bytes8": return new ShapesShapes.Texts { Bytes8 = new byte[256] };
            case "Texts.Bytes16": return new ShapesShapes.Texts { Bytes16 = new byte[65536] };
            case "Lists.Teams": return new ShapesShapes.Lists { Teams = new byte[256] };
            case "Lists.Path": return new ShapesShapes.Lists { Levels = new short[1], Path = new ShapesShapes.Vec[65536] };
            case "Lists.Badges[1].Title":
                return new ShapesShapes.Lists { Badges = new[] { new ShapesShapes.Badge(), new ShapesShapes.Badge { Title = new string('x', 256) } } };
            case "zero": return new ShapesShapes.Texts { Fixed = "\0a" };
            case "surrogate": return new ShapesShapes.Texts { Plain = "\ud800" };
            case "null": return new ShapesShapes.Snapshot { Entities = new ShapesShapes.Entity[1] };
            case "short": return new ShapesMore.Extended { Password = new byte[19] };
            case "long": return new ShapesMore.Extended { Password = new byte[21] };
        }
        return Activator.CreateInstance(Class(name));
    }
}
