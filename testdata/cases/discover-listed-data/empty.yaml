# Nothing yet.
{}
