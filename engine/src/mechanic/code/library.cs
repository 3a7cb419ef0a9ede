//: Toward
static Vector2 Toward(Vector2 from, Vector2 to) => from == to ? Vector2.Zero : Vector2.Normalize(to - from);
//: Rotate
static Vector2 Rotate(Vector2 vector, float degrees)
{
    float cos = MathF.Cos(degrees * MathF.PI / 180), sin = MathF.Sin(degrees * MathF.PI / 180);
    return new Vector2(vector.X * cos - vector.Y * sin, vector.X * sin + vector.Y * cos);
}
//: Clamp
static float Clamp(float value, float low, float high) => MathF.Min(MathF.Max(value, low), high);
//: ClampEach
static Vector2 ClampEach(Vector2 vector, float low, float high) =>
    new Vector2(Clamp(vector.X, low, high), Clamp(vector.Y, low, high));
//: Sign
static float Sign(float value) => MathF.Sign(value);
//: Round
static float Round(float value) => MathF.Round(value, MidpointRounding.AwayFromZero);
//: Same
// Numbers that differ only by rounding count as equal.
static bool Same(float a, float b) => MathF.Abs(a - b) <= 1.2e-7f * MathF.Max(MathF.Abs(a), MathF.Abs(b));
//: Above
static bool Above(float a, float b) => a > b && !Same(a, b);
//: Below
static bool Below(float a, float b) => a < b && !Same(a, b);
//: Finite
static float Finite(float value) =>
    float.IsFinite(value) ? value : throw new ArithmeticException("this value is NaN or infinite");
//: FiniteEach
static Vector2 FiniteEach(Vector2 vector) => new Vector2(Finite(vector.X), Finite(vector.Y));
//: InfinityToNan
static float InfinityToNan(float value) => value + value * 0;
//: StrictMin
static float StrictMin(float a, float b) => MathF.Min(a, b) + a * 0 + b * 0;
//: StrictMax
static float StrictMax(float a, float b) => MathF.Max(a, b) + a * 0 + b * 0;
//: StrictClamp
static float StrictClamp(float value, float low, float high) => StrictMin(StrictMax(value, low), high);
//: StrictClampEach
static Vector2 StrictClampEach(Vector2 vector, float low, float high) =>
    new Vector2(StrictClamp(vector.X, low, high), StrictClamp(vector.Y, low, high));
//: StrictSign
static float StrictSign(float value) => float.IsFinite(value) ? MathF.Sign(value) : float.NaN;
//: IsOrdered
// Whether neither is NaN, and their order (-1, 0 or 1) is `first` or `second`.
static bool IsOrdered(float a, float b, int first, int second)
{
    int order = float.IsFinite(a - b) && Same(a, b) ? 0 : a.CompareTo(b);
    return !float.IsNaN(a) && !float.IsNaN(b) && (order == first || order == second);
}
//: Dice
public Random Dice = new Random();
//: Between
float Between(float low, float high) => low + (high - low) * (float)Dice.NextDouble();
//: Chance
bool Chance(float share) => Dice.NextDouble() < share;
//: Every
readonly Dictionary<int, float> counts = new Dictionary<int, float>();

bool Every(int site, float calls)
{
    counts.TryGetValue(site, out float count);
    counts[site] = (count + 1) % MathF.Max(Round(calls), 1);
    return counts[site] == 0;
}
//: Cooldown
readonly Dictionary<int, float> readyAt = new Dictionary<int, float>();

bool Cooldown(Game game, int site, float seconds)
{
    if (readyAt.TryGetValue(site, out float time) && game.Time < time) return false;
    readyAt[site] = game.Time + seconds;
    return true;
}
//: ForSeconds
class Effect { public float Due; }
class Undo
{
    public Effect Effect { get; set; }
    public float Due { get; set; }
    public object Owner { get; set; }
    public string Field { get; set; }
    public Action Apply { get; set; }
}
readonly List<Undo> undos = new List<Undo>();

Effect ForSeconds(Game game, float seconds) => new Effect { Due = game.Time + seconds };

// Call this once a frame, to end the timed effects that are due.
public void Update(Game game)
{
    for (int at = undos.Count - 1; at >= 0; at--)
    {
        if (undos[at].Due > game.Time) continue;
        undos[at].Apply();
        undos.RemoveAt(at);
    }
}
//: SetFor
// An effect that is still on has its clock restarted, and does not stack.
void SetFor<T>(Effect effect, object owner, string field, T value, T old, Action<T> set)
{
    var known = undos.Find(undo => undo.Owner == owner && undo.Field == field);
    if (known != null && known.Effect != effect)
    {
        known.Due = MathF.Max(known.Due, effect.Due);
        return;
    }
    if (known == null && !old.Equals(value))
        undos.Add(new Undo { Effect = effect, Due = effect.Due, Owner = owner, Field = field, Apply = () => set(old) });
    set(value);
}
//: SpawnFor
T SpawnFor<T>(Effect effect, T entity, Action<T> destroy)
{
    undos.Add(new Undo { Due = effect.Due, Apply = () => destroy(entity) });
    return entity;
}
